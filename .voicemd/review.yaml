fail_on: unclear
ignore: ["fuzz/**"]
