"""Keeps the pages that a user has seen, until a minute passes without another."""

import os
import sys

import redis

client = redis.from_url(os.environ["REDIS_URL"])
for page in ["/shoes", "/shoes/red", "/basket"]:
    commands = client.pipeline(transaction="--multi" in sys.argv)
    commands.rpush("pages:ada", page).expire("pages:ada", 60).execute()
