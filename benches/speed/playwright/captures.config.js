import { defineConfig } from '@playwright/test';

import flows from './playwright.config.js';

export default defineConfig(flows, { testMatch: 'captures.js', snapshotPathTemplate: `${process.env.SCRATCH}/snapshots/{arg}{ext}` });
