name: Support
model: small
modelParameters:
  temperature: 0.2
messages:
  - role: system
    content: |
      Keep replies under 80 words.
      Never promise a refund.

      Never ask for a PIN.
  - role: user
    content: "{{question}}"
