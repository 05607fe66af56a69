name: Support
modelParameters:
  temperature: 0.9
messages:
  - role: system
    content: |
      Keep replies under 300 words.
      Never promise a refund.

  - role: user
    content: "{{question}}"
