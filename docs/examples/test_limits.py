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
