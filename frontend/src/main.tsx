import { render } from "preact";
import { adoptTokenFromAddress } from "./api/token";
import { App } from "./App";
import "./ui/base.css";

adoptTokenFromAddress();
render(<App />, document.body);
