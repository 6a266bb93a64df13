# pip install fakeredis==2.42.1
name: fakeredis 2.42
start: python3 -c "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()"
