# micromamba install --channel conda-forge kvrocks=2.14.0
name: Kvrocks 2.14
start: kvrocks --bind 127.0.0.1 --port {port} --dir {dir}
