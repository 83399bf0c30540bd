import js from "@eslint/js";

export default [js.configs.recommended, { languageOptions: { sourceType: "module" }, rules: { eqeqeq: "error", "prefer-const": "error" } }];
