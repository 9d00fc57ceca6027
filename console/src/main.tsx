import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import { render } from "preact";
import { App } from "./app/App";

render(<App />, document.querySelector("#app") ?? document.body);
