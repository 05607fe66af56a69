fail_on: loosened
ignore: ["fuzz/**"]
