import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', '**/vendor/', '**/node_modules/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-unused-vars': ['error', { argsIgnorePattern: '^_$' }] } },
  { files: ['static/**', 'cases/**', 'src/**', 'tests/portal/page.js'], languageOptions: { globals: globals.browser } },
  { files: ['benches/**', 'tests/**', '.ci/**'], languageOptions: { globals: globals.node } },
  // The benchmark's app holds its page's script too.
  { files: ['benches/speed/app.mjs'], languageOptions: { globals: globals.browser } },
  // These files are joined into one script, so each sees the others' names. The type checker finds unknown ones.
  { files: ['src/browser/inject/**'], languageOptions: { sourceType: 'script' }, rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }], 'prefer-const': 'off' } },
];
