import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// `embed.js` or `bridge.js`, by mode: classic scripts on Preact, for pages that are not the dashboard's own.
// They are built after the pages, into the same folder.
const ENTRIES: Record<string, string> = { embed: "src/embed/script.ts", bridge: "src/bridge/standalone.tsx" };
const GZIPPED_BYTES = 60_000;
const LOAD_PART = `function load(path){return parts[path]??=import(new URL(path+"#"+attempts++,src)).then(
part=>part.default(shared,load),
error=>{delete parts[path];throw error})}`;

/** A part may be fetched both by another's `import` and by `load`. It runs once, as `load` holds its exports. */
function asPart(module: string, name: string, imported: string[], lazy: string[]): string {
  const pathTo = (part: string) => JSON.stringify(part.replace("assets/", "./"));
  const imports = imported.map((part, at) => `import part${at} from${pathTo(part)};`).join("");
  const getters = [
    ...lazy.map((part) => `${pathTo(part)}:()=>load("./${part}")`),
    ...imported.map((part, at) => `${pathTo(part)}:part${at}`),
  ];
  const require = `path=>({${getters}})[path]?.(shared,load)??shared`;
  return `${imports}export default(shared,load)=>load["${name}"]??=(${module})({},${require});`;
}

/**
 * A classic script cannot export, yet the parts that it loads later share its code. So all are built as CommonJS. The
 * script keeps its `exports` to itself, and each part is an ES module whose one function is given them. A part imports
 * the parts that it shares with others. A browser may remember that an import failed, so each new attempt at a part
 * has an address of its own.
 */
const withLazyParts: Plugin = {
  name: "with-lazy-parts",
  generateBundle(_, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type !== "chunk") continue;
      const module = `(exports,require)=>{"use strict";${file.code}\nreturn exports}`;
      const imported = file.imports.filter((name) => name.startsWith("assets/"));
      if (file.isEntry && imported[0]) this.error(`The script would have to load ${imported[0]} before it runs.`);
      file.code = file.isEntry
        ? `((shared,src,parts,attempts)=>(${module})(shared,${LOAD_PART}))({},document.currentScript?.src,{},0);`
        : asPart(module, file.fileName, imported, file.dynamicImports);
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
