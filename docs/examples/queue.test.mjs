import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";

import { Queue, Worker } from "bullmq";
import Redis from "ioredis";

// Under `ttlsim serve -- node queue.test.mjs` time stands still, in the server and in `Date.now()`.
const connection = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
const clock = new Redis(process.env.TTLSIM_CONTROL_URL);
after(() => [connection, clock].forEach((client) => client.disconnect()));

test("a waiting worker is woken by a new job", async () => {
  const worker = new Worker("mail", async (job) => job.data.to.toUpperCase(), { connection });
  await once(worker, "drained");
  const completed = once(worker, "completed");
  await new Queue("mail", { connection }).add("welcome", { to: "ada" });
  assert.equal((await completed)[1], "ADA");
  await worker.close();
});

test("a job's lock lasts through its last millisecond", async () => {
  const queue = new Queue("reports", { connection });
  const worker = new Worker("reports", null, { connection, lockDuration: 30_000 });
  const finishAfter = async (duration) => {
    await queue.add("report", {});
    const job = await worker.getNextJob("token");
    await clock.call("ADVANCE", duration);
    await job.moveToCompleted("done", "token", false);
  };
  await finishAfter("30s");
  await assert.rejects(finishAfter("30001ms"), /Missing lock/);
  await worker.close();
});

test("a delayed job is handed out when its delay is over", async () => {
  const worker = new Worker("reminders", null, { connection });
  const next = () => worker.getNextJob("token", { block: false });
  await new Queue("reminders", { connection }).add("renew", {}, { delay: 86_400_000 });
  await clock.call("ADVANCE", "86399999ms");
  assert.equal(await next(), undefined);
  await clock.call("ADVANCE", "1ms");
  assert.equal((await next()).name, "renew");
  await worker.close();
});
