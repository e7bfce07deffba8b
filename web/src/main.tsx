import "./styles/base.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { takeToken } from "./api/access";
import { App, reach } from "./shell/App";

takeToken();
// Pasting a new launch's address over this page changes only the fragment, and loads nothing.
window.addEventListener("hashchange", () => takeToken() && reach());
void reach();

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
