import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { connect } from "./connection.ts";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
void connect();
