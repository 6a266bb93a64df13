import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { Queue, Worker } from "bullmq";
import Redis from "ioredis";

// Gives a client of an empty server on which time stands still, and a client of its clock.
async function serve(t) {
  const target = process.env.TTLSIM_TARGET ?? "engine";
  const options = ["--port", "0", "--control-port", "0", "--target", target];
  const server = spawn("ttlsim", ["serve", ...options], { stdio: ["ignore", "pipe", "inherit"] });
  const clients = [];
  for await (const line of createInterface(server.stdout)) {
    if (clients.push(new Redis(line.split(" ").at(-1), { maxRetriesPerRequest: null })) === 2) break;
  }
  t.after(() => {
    clients.forEach((client) => client.disconnect());
    server.kill();
  });
  return clients;
}

test("a waiting worker is woken by a new job", async (t) => {
  const [connection] = await serve(t);
  const worker = new Worker("mail", async (job) => job.data.to.toUpperCase(), { connection });
  await once(worker, "drained");
  const completed = once(worker, "completed");
  await new Queue("mail", { connection }).add("welcome", { to: "ada" });
  assert.equal((await completed)[1], "ADA");
  await worker.close();
});

test("a job's lock lasts through its last millisecond", async (t) => {
  const [connection, clock] = await serve(t);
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
