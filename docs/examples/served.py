"""A test case for `ttlsim serve -- python3 -m unittest`."""

import os
import unittest

import redis


class ServedTestCase(unittest.TestCase):
    """`self.redis` is a client of an empty server. Time stands still, there and in this process."""

    def setUp(self):
        self.url = os.environ["REDIS_URL"]
        self.redis = self.enterContext(redis.from_url(self.url))
        self.clock = self.enterContext(redis.from_url(os.environ["TTLSIM_CONTROL_URL"]))
        self.redis.flushall()

    def advance(self, duration):
        self.clock.execute_command("ADVANCE", duration)
