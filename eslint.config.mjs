import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target/", "**/dist/"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { files: ["**/*.ts"], rules: { "@typescript-eslint/explicit-function-return-type": "error" } },
  { languageOptions: { globals: { console: "readonly", fetch: "readonly", process: "readonly", TextDecoder: "readonly" } } },
];
