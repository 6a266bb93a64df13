"""A test case with a server of its own, whose clock it controls."""

import os
import subprocess
import unittest

import redis


class ServedTestCase(unittest.TestCase):
    """`self.redis` is a client of an empty server, on which time stands still."""

    target = os.environ.get("TTLSIM_TARGET", "engine")

    def setUp(self):
        command = ["ttlsim", "serve", "--port", "0", "--control-port", "0", "--target", self.target]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        # Once it is ready it prints two lines, each ending in a URL.
        urls = [server.stdout.readline().split()[-1] for _ in range(2)]
        self.url = urls[0]
        self.redis, self.clock = (self.enterContext(redis.from_url(url)) for url in urls)

    def advance(self, duration):
        self.clock.execute_command("ADVANCE", duration)
