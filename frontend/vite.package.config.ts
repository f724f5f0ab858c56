import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// The npm package, which `npm pack` builds into `dist`. Only its peers are left out of the bundle.
export default defineConfig({
  publicDir: false,
  plugins: [
    {
      name: "own-licence",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "LICENSE", source: readFileSync("../LICENSE") });
      },
    },
  ],
  build: {
    minify: false,
    cssMinify: false,
    cssTarget: "esnext",
    cssCodeSplit: true,
    license: { fileName: "BUNDLED-LICENSES.md" },
    lib: {
      formats: ["es"],
      entry: {
        core: "src/core/index.ts",
        react: "src/react/index.ts",
        "react-hook-form": "src/embed/react-hook-form.tsx",
        styles: "src/react/styles/index.css",
      },
    },
    rolldownOptions: { external: /^react(-dom|-hook-form)?(\/|$)/ },
  },
});
