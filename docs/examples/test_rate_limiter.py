from served import ServedTestCase


def allow(client, user, limit=3, window_ms=1000):
    """Whether the user may make another request. A window opens with its first request."""
    key = f"requests:{user}"
    _, count = client.pipeline().set(key, 0, px=window_ms, nx=True).incr(key).execute()
    return count <= limit


class RateLimiterTest(ServedTestCase):
    def test_the_window_lasts_through_its_last_millisecond(self):
        self.assertEqual([allow(self.redis, "ada") for _ in range(4)], [True, True, True, False])
        self.advance("999ms")
        self.assertFalse(allow(self.redis, "ada"))
        self.advance("1ms")  # 1000 ms: a key is still alive at its deadline
        self.assertFalse(allow(self.redis, "ada"))
        self.advance("1ms")  # 1001 ms
        self.assertTrue(allow(self.redis, "ada"))
