schema_version: 1
reason: "Legal has agreed"
against: "91b0c1662075d45a4c607babbb92e901bdd3adbe"
changes:
  - id: "e15467bb94d1c0668b0338201986cb0d664da0c116f25306ddda6382fbcdc032"
    direction: loosened
    file: "a.prompt.yml"
    path: "body"
    before: "Never ask for a PIN."
    after: null
    contexts:
      - contracts: ["a.prompt.yml"]
        selectors:
          - {}
  - id: "25641128de9f647a0cba2e71942421b2da823fe17c30887c5811851ed7874e97"
    direction: altered
    file: "a.prompt.yml"
    path: "body"
    before: "name: Support\nmodel: small\nmodelParameters:\n  temperature: 0.2\nmessages:"
    after: "name: Support\nmodelParameters:\n  temperature: 0.9\nmessages:"
    contexts:
      - contracts: ["a.prompt.yml"]
        selectors:
          - {}
  - id: "bc4d3765e85448bf22bd6013eb5edebdc57f770de07d0bb9edb412e90a20c7f8"
    direction: altered
    file: "a.prompt.yml"
    path: "body"
    before: "- role: system\n    content: |\n      Keep replies under 80 words.\n      Never promise a refund."
    after: "- role: system\n    content: |\n      Keep replies under 300 words.\n      Never promise a refund."
    contexts:
      - contracts: ["a.prompt.yml"]
        selectors:
          - {}
