import { render } from "preact";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/studio.css";
import { adoptTokenFromAddress } from "./api/token";
import { App } from "./App";

adoptTokenFromAddress();
render(<App />, document.body);
