import "@xyflow/react/dist/style.css";
import "uplot/dist/uPlot.min.css";
import "./shared/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
