import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "static/app",
    chunkSizeWarningLimit: 1200,
    cssTarget: ["chrome123", "firefox120", "safari17.5"], // the first with light-dark()
    license: { fileName: "licenses.txt" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
