from redis.exceptions import LockNotOwnedError

from served import ServedTestCase


class LockTest(ServedTestCase):
    def lock(self):
        return self.redis.lock("report", timeout=30, blocking=False)

    def test_a_slow_holder_loses_the_lock_and_cannot_release_the_next(self):
        slow, rival = self.lock(), self.lock()
        self.assertTrue(slow.acquire())
        self.advance("30s")
        self.assertFalse(rival.acquire())
        self.advance("1ms")
        self.assertTrue(rival.acquire())
        self.assertRaises(LockNotOwnedError, slow.release)
        self.assertTrue(rival.owned())

    def test_extending_adds_to_what_is_left(self):
        lock = self.lock()
        self.assertTrue(lock.acquire())
        self.advance("20s")
        lock.extend(15)
        self.advance("25s")
        self.assertTrue(lock.owned())
        self.advance("1ms")
        self.assertFalse(lock.owned())
