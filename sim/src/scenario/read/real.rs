//! The settings and subcommands that any installable release has. A test asks the releases.

/// The settings whose default is `yes` or `no`, separated by spaces.
pub const SWITCHES: &str = "\
    activedefrag activerehashing always-show-logo aof-disable-auto-gc aof-load-truncated \
    aof-rewrite-incremental-fsync aof-timestamp-enabled aof-use-rdb-preamble appendonly \
    cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down \
    cluster-allow-replica-migration cluster-enabled cluster-replica-no-failover \
    cluster-require-full-coverage cluster-slave-no-failover cluster-slot-stats-enabled \
    crash-log-enabled crash-memcheck-enabled daemonize disable-thp \
    dual-channel-replication-enabled dynamic-hz enable-debug-assert enable-debug-command \
    enable-module-command enable-protected-configs extended-redis-compatibility gopher-enabled \
    hide-user-data-from-log import-mode io-threads-always-active io-threads-do-reads \
    jemalloc-bg-thread key-memory-histograms latency-tracking lazyexpire-nested-arbitrary-keys \
    lazyfree-lazy-eviction lazyfree-lazy-expire lazyfree-lazy-server-del lazyfree-lazy-user-del \
    lazyfree-lazy-user-flush lua-enable-deprecated-api lua-enable-insecure-api \
    lua-replicate-commands mptcp no-appendfsync-on-rewrite oom-score-adj protected-mode \
    rdb-del-sync-files rdb-save-incremental-fsync rdbchecksum rdbcompression \
    repl-disable-tcp-nodelay repl-diskless-sync repl-mptcp repl-rdb-channel replica-announced \
    replica-ignore-disk-write-errors replica-ignore-maxmemory replica-lazy-flush \
    replica-read-only replica-serve-stale-data sanitize-dump-payload set-proc-title \
    slave-ignore-maxmemory slave-lazy-flush slave-read-only slave-serve-stale-data \
    stop-writes-on-bgsave-error supervised syslog-enabled tls-auth-clients tls-cluster \
    tls-prefer-server-ciphers tls-replication tls-session-caching use-exit-on-panic \
    vset-force-single-threaded-execution";

/// The other settings, separated by spaces.
pub const OTHER_SETTINGS: &str = "\
    acl-pubsub-default aclfile acllog-max-len active-defrag-cycle-max active-defrag-cycle-min \
    active-defrag-cycle-us active-defrag-ignore-bytes active-defrag-max-scan-fields \
    active-defrag-threshold-lower active-defrag-threshold-upper active-expire-effort \
    aof-load-corrupt-tail-max-size aof-rewrite-cpulist aof_rewrite_cpulist appenddirname \
    appendfilename appendfsync array-slice-size array-sparse-kmax array-sparse-kmin \
    auto-aof-rewrite-min-size auto-aof-rewrite-percentage availability-zone bgsave-cpulist \
    bgsave_cpulist bind bind-source-addr bio-cpulist bio_cpulist busy-reply-threshold \
    client-output-buffer-limit client-query-buffer-limit cluster-announce-bus-port \
    cluster-announce-client-ipv4 cluster-announce-client-ipv6 cluster-announce-client-port \
    cluster-announce-client-tls-port cluster-announce-hostname cluster-announce-human-nodename \
    cluster-announce-ip cluster-announce-port cluster-announce-tls-port cluster-blacklist-ttl \
    cluster-compatibility-sample-ratio cluster-config-file cluster-config-save-behavior \
    cluster-databases cluster-link-sendbuf-limit cluster-manual-failover-timeout \
    cluster-message-gossip-perc cluster-migration-barrier cluster-node-timeout \
    cluster-ping-interval cluster-port cluster-preferred-endpoint-type \
    cluster-replica-validity-factor cluster-slave-validity-factor \
    cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len \
    cluster-slot-migration-max-archived-tasks cluster-slot-migration-sync-buffer-drain-timeout \
    cluster-slot-migration-write-pause-timeout commandlog-execution-slower-than \
    commandlog-large-reply-max-len commandlog-large-request-max-len commandlog-reply-larger-than \
    commandlog-request-larger-than commandlog-slow-execution-max-len databases dbfilename \
    debug-context dir events-per-io-thread hash-max-listpack-entries hash-max-listpack-value \
    hash-max-ziplist-entries hash-max-ziplist-value hash-seed hll-sparse-max-bytes hz \
    ignore-warnings io-threads key-load-delay latency-monitor-threshold \
    latency-tracking-info-percentiles lfu-decay-time lfu-log-factor list-compress-depth \
    list-max-listpack-size list-max-ziplist-size loading-process-events-interval-bytes \
    locale-collate log-format log-timestamp-format logfile loglevel lookahead lua-time-limit \
    masterauth masteruser max-new-connections-per-cycle max-new-tls-connections-per-cycle \
    maxclients maxmemory maxmemory-clients maxmemory-eviction-tenacity maxmemory-policy \
    maxmemory-samples min-io-threads-avoid-copy-reply min-replicas-max-lag min-replicas-to-write \
    min-slaves-max-lag min-slaves-to-write min-string-size-avoid-copy-reply \
    min-string-size-avoid-copy-reply-threaded notify-keyspace-events oom-score-adj-values \
    pidfile port prefetch-batch-max-size primaryauth primaryuser proc-title-template \
    propagation-error-behavior proto-max-bulk-len rdb-key-save-delay rdb-version-check rdma-bind \
    rdma-completion-vector rdma-port rdma-rx-size repl-backlog-size repl-backlog-ttl \
    repl-diskless-load repl-diskless-sync-delay repl-diskless-sync-max-replicas \
    repl-ping-replica-period repl-ping-slave-period repl-timeout replica-announce-ip \
    replica-announce-port replica-full-sync-buffer-limit replica-priority replicaof requirepass \
    save server-cpulist server_cpulist set-max-intset-entries set-max-listpack-entries \
    set-max-listpack-value shutdown-on-sigint shutdown-on-sigterm shutdown-timeout \
    slave-announce-ip slave-announce-port slave-priority slaveof \
    slot-migration-max-failover-repl-bytes slowlog-entry-max-argc slowlog-entry-max-string-len \
    slowlog-log-slower-than slowlog-max-len socket-mark-id stream-idmp-duration \
    stream-idmp-maxsize stream-node-max-bytes stream-node-max-entries syslog-facility \
    syslog-ident tcp-backlog tcp-keepalive timeout tls-auth-clients-user \
    tls-auto-reload-interval tls-ca-cert-dir tls-ca-cert-file tls-cert-file tls-ciphers \
    tls-ciphersuites tls-client-cert-file tls-client-key-file tls-client-key-file-pass \
    tls-dh-params-file tls-key-file tls-key-file-pass tls-port tls-protocols \
    tls-session-cache-size tls-session-cache-timeout tracking-table-max-keys unixsocket \
    unixsocketgroup unixsocketperm watchdog-period zset-max-listpack-entries \
    zset-max-listpack-value zset-max-ziplist-entries zset-max-ziplist-value";

/// Each command that has subcommands, and those, separated by spaces.
pub const SUBCOMMANDS: &[(&str, &str)] = &[
    ("ACL", "CAT DELUSER DRYRUN GENPASS GETUSER HELP LIST LOAD LOG SAVE SETUSER USERS WHOAMI"),
    (
        "CLIENT",
        "CACHING CAPA GETNAME GETREDIR HELP ID IMPORT-SOURCE INFO KILL LIST NO-EVICT NO-TOUCH \
         PAUSE REPLY SETINFO SETNAME TRACKING TRACKINGINFO UNBLOCK UNPAUSE",
    ),
    (
        "CLUSTER",
        "ADDSLOTS ADDSLOTSRANGE BUMPEPOCH CANCELSLOTMIGRATIONS COUNT-FAILURE-REPORTS \
         COUNTKEYSINSLOT DELSLOTS DELSLOTSRANGE FAILOVER FLUSHSLOT FLUSHSLOTS FORGET \
         GETKEYSINSLOT GETSLOTMIGRATIONS HELP INFO KEYSLOT LINKS MEET MIGRATESLOTS MIGRATION \
         MYID MYSHARDID NODES REPLICAS REPLICATE RESET SAVECONFIG SET-CONFIG-EPOCH SETSLOT \
         SHARDS SLAVES SLOT-STATS SLOTS SYNCSLOTS",
    ),
    ("COMMAND", "COUNT DOCS GETKEYS GETKEYSANDFLAGS HELP INFO LIST"),
    ("COMMANDLOG", "GET HELP LEN RESET"),
    ("CONFIG", "GET HELP RESETSTAT REWRITE SET"),
    (
        "DEBUG",
        "AOF-FLUSH-SLEEP ASM-FAILPOINT ASM-TRIM-METHOD ASSERT CHANGE-REPL-ID \
         CLIENT-ENFORCE-REPLY-LIST CLIENT-EVICTION CLOSE-CLUSTER-LINK-ON-PACKET-DROP CLUSTERLINK \
         CONFIG-REWRITE-FORCE-ALL CRASH-AND-RECOVER DELAY-RDB-CLIENT-FREE-SECOND DICT-RESIZING \
         DIGEST DIGEST-VALUE DISABLE-CLUSTER-RANDOM-PING DISABLE-CLUSTER-RECONNECTION \
         DROP-CLUSTER-PACKET-FILTER ENABLE-KEYMETA-RUNTIME-REGISTRATION ERROR \
         HASHTABLE-CAN-ABORT-SHRINK HELP HTSTATS HTSTATS-KEY INTERNAL_SECRET \
         KEYSIZES-HIST-ASSERT LEAK LISTPACK LOADAOF LOG LUA-ALWAYS-REPLICATE-COMMANDS MALLCTL \
         MALLCTL-STR MARK-INTERNAL-CLIENT OBJECT OOM PANIC PAUSE-AFTER-FORK PAUSE-CRON POPULATE \
         PROTOCOL QUICKLIST QUICKLIST-PACKED-THRESHOLD RELOAD REPL-PAUSE REPLICATE \
         REPLY-COPY-AVOIDANCE REPLYBUFFER RESTART SCRIPT SDSLEN SEGFAULT SET-ACTIVE-EXPIRE \
         SET-ALLOW-ACCESS-EXPIRED SET-SKIP-CHECKSUM-VALIDATION SLEEP SLOTMIGRATION \
         STRINGMATCH-TEST STRUCTSIZE ZIPLIST",
    ),
    ("FUNCTION", "DELETE DUMP FLUSH HELP KILL LIST LOAD RESTORE STATS"),
    ("HOTKEYS", "GET HELP RESET START STOP"),
    ("LATENCY", "DOCTOR GRAPH HELP HISTOGRAM HISTORY LATEST RESET"),
    ("MEMORY", "DOCTOR HELP MALLOC-STATS PURGE STATS USAGE"),
    ("MODULE", "HELP LIST LOAD LOADEX UNLOAD"),
    ("OBJECT", "ENCODING FREQ HELP IDLETIME REFCOUNT"),
    ("PUBSUB", "CHANNELS HELP NUMPAT NUMSUB SHARDCHANNELS SHARDNUMSUB"),
    ("SCRIPT", "DEBUG EXISTS FLUSH HELP KILL LOAD SHOW"),
    ("SLOWLOG", "GET HELP LEN RESET"),
    ("XGROUP", "CREATE CREATECONSUMER DELCONSUMER DESTROY HELP SETID"),
    ("XINFO", "CONSUMERS GROUPS HELP STREAM"),
];
