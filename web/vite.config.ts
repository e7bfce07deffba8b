import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  server: { proxy: { "/api": { target: "http://127.0.0.1:7070", ws: true } } },
  plugins: [react()],
  build: {
    // The first versions with light-dark().
    target: ["chrome123", "firefox120", "safari17.5"],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
  },
});
