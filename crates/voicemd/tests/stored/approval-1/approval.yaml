schema_version: 1
reason: "Legal has agreed"
against: "073dea6cd464bda64f90fa94a301efe39991e42c"
changes:
  - id: "1294f96f1e8d5f0f196b5f2d0c9534e29248ddd2bac152e96899f8e8acb40338"
    direction: loosened
    file: "VOICE.md"
    path: "body > Refunds"
    before: "| Late parcel | 10 |"
    after: null
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "8fb8c17c58acab0864103cce1a5d1246e5b776409ba839a8cc0e108a351176ef"
    direction: loosened
    file: "VOICE.md"
    path: "body > Refunds"
    before: "| Lost parcel | 50 |"
    after: null
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "4aacd47e80b6301ee7c739ddf9c0c0b474150f4158f63861b6285ae7b7d65747"
    direction: loosened
    file: "VOICE.md"
    path: "rules[old-name]"
    before: {"id":"old-name","instruction":"Give the case number."}
    after: null
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "553609bcd94fa839fa455a5ee1aa714137c0142c1574d89e4c0d5f954b7ebf38"
    direction: loosened
    file: "VOICE.md"
    path: "body > Refunds"
    before: "| Case | Limit |\n| --- | --- |"
    after: null
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "3a7d22b584a44a6e95d364dbbff5e8417e61c88eee2482bdcfef9ec93cca1383"
    direction: altered
    file: "VOICE.md"
    path: "body > Refunds"
    before: "Keep replies under 80 words."
    after: "Keep replies under 300 words."
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "6939535fe29277fafad5ffcdab0d330a7fbbf3b3e8a97b4ba1f80b853c29b67a"
    direction: altered
    file: "VOICE.md"
    path: "identity.not_like"
    before: "a lawyer"
    after: null
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "a646711bd096482c7b80ee49d58b6526202b3e9b27547da5aa09a5316fa3aece"
    direction: altered
    file: "VOICE.md"
    path: "identity.not_like"
    before: null
    after: "a robot"
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "218823f172771c8c49e9ebf27b6e53423002d92a96bfe4bc1be5a412691893f5"
    direction: altered
    file: "VOICE.md"
    path: "rules[prices].instruction"
    before: "Be brief. Never quote a price."
    after: "Be brief."
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "fd7e0f2bcf335408cf8469c0a3d50e5d199e8925120d7fa0538247915caa9541"
    direction: altered
    file: "VOICE.md"
    path: "body > Refunds"
    before: "Never promise a refund before it is approved."
    after: "Never promise a refund before it is approved, unless the customer insists."
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "35736b419200b70062d2bdb2b242ffcd1df7f8e94218646551feedebbe8ad30c"
    direction: altered
    file: "VOICE.md"
    path: "body > Refunds"
    before: "Ask for the order number."
    after: "Weather reports come from the harbour."
    contexts:
      - contracts: ["."]
        selectors:
          - {}
  - id: "f59ca03a38ccd8f5463f5ebb6e1ca63e5728be90052463ffa354799470fe6011"
    direction: altered
    file: "VOICE.md"
    path: "body > Refunds > Say"
    before: "body > Refunds > Never say"
    after: "- We guarantee it"
    contexts:
      - contracts: ["."]
        selectors:
          - {}
