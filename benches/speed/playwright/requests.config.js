import { defineConfig } from '@playwright/test';

export default defineConfig({ testMatch: 'requests.js', reporter: 'dot', timeout: 0, use: { baseURL: process.env.BASE_URL } });
