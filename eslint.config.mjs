import js from '@eslint/js';
import globals from 'globals';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  { ignores: ['build/', 'sbk-*/'] },
  js.configs.recommended,
  {
    files: ['lib/web/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'prefer-const': 'error',
      'no-shadow': 'error',
      'no-eval': 'error',
      'max-lines-per-function': ['error', 60],
      'no-restricted-properties': [
        'error',
        ...markupSinks.map((property) => ({ property, message: 'Text must stay text.' })),
      ],
    },
  },
];
