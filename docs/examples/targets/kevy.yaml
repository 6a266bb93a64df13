# cargo install kevy --version '~1.49'
name: kevy 1.49
start: kevy --bind 127.0.0.1 --port {port} --dir {dir} --threads 1
