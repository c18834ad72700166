import "./style/tokens.css";
import "./style/base.css";
import { render } from "preact";
import { watchEvents } from "./api/events";
import { signInFromLink } from "./api/session";
import { App } from "./app/app";

async function start() {
  await signInFromLink();
  addEventListener("hashchange", signInFromLink);
  watchEvents();
  render(<App />, document.body);
}

void start();
