from limits import parse, storage, strategies

from served import ServedTestCase


class LimitsTest(ServedTestCase):
    def test_a_fixed_window_lasts_through_its_last_millisecond(self):
        limiter = strategies.FixedWindowRateLimiter(storage.storage_from_string(self.url))
        limit = parse("2/minute")
        self.assertEqual([limiter.hit(limit, "ada") for _ in range(3)], [True, True, False])
        self.advance("60s")
        self.assertFalse(limiter.hit(limit, "ada"))
        self.advance("1ms")
        self.assertTrue(limiter.hit(limit, "ada"))

    def test_a_moving_window_frees_each_hit_a_minute_after_it(self):
        limiter = strategies.MovingWindowRateLimiter(storage.storage_from_string(self.url))
        limit = parse("2/minute")
        self.assertTrue(limiter.hit(limit, "ada"))
        self.advance("45s")
        self.assertTrue(limiter.hit(limit, "ada"))
        self.advance("14999ms")
        self.assertFalse(limiter.hit(limit, "ada"))
        self.advance("2ms")
        self.assertEqual([limiter.hit(limit, "ada") for _ in range(2)], [True, False])
