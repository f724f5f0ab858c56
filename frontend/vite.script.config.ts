import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// `embed.js` or `bridge.js`, by mode: classic scripts on Preact, for pages that are not the dashboard's own.
// They are built after the pages, into the same folder.
const ENTRIES: Record<string, string> = { embed: "src/embed/script.ts", bridge: "src/bridge/standalone.tsx" };
const GZIPPED_BYTES = 60_000;
const LOAD_PART = `path=>parts[path]??=import(new URL(path+"#"+attempts++,src)).then(
part=>part.default({},()=>shared),
error=>{delete parts[path];throw error})`;

/**
 * A classic script cannot export, yet the parts that it loads later share its code. So all are built as CommonJS. The
 * script keeps its `exports` to itself, and each part is an ES module whose one function is given them. A browser may
 * remember that an import failed, so each new attempt has an address of its own.
 */
const withLazyParts: Plugin = {
  name: "with-lazy-parts",
  generateBundle(_, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type !== "chunk") continue;
      if (!file.isEntry && !file.isDynamicEntry)
        this.error(`${file.fileName} is shared by parts, which cannot load it.`);
      const module = `(exports,require)=>{"use strict";${file.code}\nreturn exports}`;
      file.code = file.isEntry
        ? `((shared,src,parts,attempts)=>(${module})(shared,${LOAD_PART}))({},document.currentScript?.src,{},0);`
        : `export default${module};`;
    }
  },
};

/** The dashboard sends the `.gz` to any browser that takes it, so that is the size which counts. */
const gzipped: Plugin = {
  name: "gzipped",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      for (const [name, file] of Object.entries(bundle)) {
        if (file.type !== "chunk") this.error(`${name} would be a second file to load.`);
        const source = gzipSync(file.code, { level: 9 });
        const size = `${name} is ${(source.length / 1000).toFixed(1)} kB gzipped, of at most ${GZIPPED_BYTES / 1000}`;
        if (source.length > GZIPPED_BYTES) this.error(size);
        console.log(size);
        this.emitFile({ type: "asset", fileName: `${name}.gz`, source });
      }
    },
  },
};

/** A Phosphor icon holds its drawing in six weights. The dock and the agent's bar use `regular` and `duotone` only. */
const withoutUnusedIconWeights: Plugin = {
  name: "without-unused-icon-weights",
  transform: {
    filter: { id: /@phosphor-icons\/react\/dist\/defs\// },
    handler: (code) => code.replace(/^ {2}\[\n {4}"(thin|light|bold|fill)",\n.*?^ {2}\],?\n/gms, ""),
  },
};

export default defineConfig(({ mode }) => ({
  publicDir: false,
  logLevel: "warn",
  plugins: [withoutUnusedIconWeights, withLazyParts, gzipped],
  resolve: { alias: { "react-dom": "preact/compat", react: "preact/compat" } },
  build: {
    outDir: "../dashboard/codraft_dashboard/static",
    emptyOutDir: false,
    // Browsers that have `light-dark()`. Its stand-in for older ones would not follow a host's colour scheme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    lib: { entry: ENTRIES[mode] ?? "", formats: ["cjs"], fileName: () => `${mode}.js` },
    rolldownOptions: {
      preserveEntrySignatures: false,
      output: { dynamicImportInCjs: false, chunkFileNames: `assets/${mode}-[name]-[hash].js` },
    },
  },
}));
