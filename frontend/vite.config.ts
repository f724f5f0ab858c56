import { defineConfig } from "vitest/config";

const BUNDLED_ICONS = { enabled: true, include: ["@phosphor-icons/react"] };

export default defineConfig({
  // Chunks find each other by their own address, and the server puts its path prefix into the page.
  base: "./",
  build: {
    outDir: "../dashboard/codraft_dashboard/static",
    emptyOutDir: true,
    // The CSP allows no data: URLs.
    assetsInlineLimit: 0,
  },
  test: {
    include: ["src/**/*.test.{ts,tsx}"],
    setupFiles: ["src/core/testing/setup.ts"],
    // The icons are 3,000 modules, which each test file would load one by one. So they are bundled once.
    deps: { optimizer: { client: BUNDLED_ICONS, ssr: BUNDLED_ICONS } },
    // A thread starts sooner than a process, and each test file gets a new one.
    pool: "threads",
    // By default one core is left free, which on two cores doubles the time.
    maxWorkers: "100%",
    // The limit is for a test that hangs. A slow machine must not reach it.
    testTimeout: 60_000,
  },
});
