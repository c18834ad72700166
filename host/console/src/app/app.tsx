import "./app.css";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { daemonLost } from "../api/events";
import { useQuery } from "../api/query";
import { token } from "../api/token";
import type { Computer } from "../api/types";
import { useSharedFocus } from "../computers/focus";
import { ComputersPage } from "../computers/page";
import { forgetFailures, NotRunning } from "../computers/power";
import { Wall } from "../computers/wall";
import { HaltedNotice } from "../consent/consent";
import { Uploads } from "../files/upload";
import { type Question, QuestionNotice } from "../tasks/questions";
import { DemonstrationBar } from "../teach/demonstration";
import { LinkButton } from "../ui/button";
import { closeDialog, Dialogs } from "../ui/dialog";
import { Empty } from "../ui/empty";
import { Notice, Problem, Prose } from "../ui/notice";
import { Page } from "../ui/page";
import { Toasts } from "../ui/toast";
import { pagesOf } from "./pages";
import { address, navigate, pageOf } from "./router";
import { Sidebar } from "./sidebar";
import { SignedOut } from "./signed-out";

export const App = () => (token.value ? <Console /> : <SignedOut />);

function Console() {
  const { data: computers, error } = useQuery<Computer[]>("/v1/computers", ["computers", "lease", "consent"]);
  const questions = useQuery<Question[]>("/v1/questions", ["questions"]).data ?? [];
  const [, area, name, path = ""] = address.value.pathname.split("/");
  const named = area === "c" ? computers?.find((c) => c.name === name) : undefined;
  const current =
    named ?? computers?.find((c) => c.name === sessionStorage.getItem("computer")) ?? computers?.find((c) => c.default) ?? computers?.[0];
  const page = named && pagesOf(named).find((p) => p.path === path);

  useEffect(() => {
    if (named) sessionStorage.setItem("computer", named.name);
    if (area === "" && computers) navigate(current ? pageOf(current) : "/computers", { replace: true });
    // An agent on the owner's own desktop knows the console by the end of this title.
    document.title = `${questions.length ? `(${questions.length}) ` : ""}${page ? `${page.title} · ${name} · ` : "Computers · "}computer-mcp`;
  });

  useSharedFocus(current, computers);
  useEffect(() => forgetFailures(computers ?? []), [computers]);
  // A dialog is about the page that opened it.
  useLayoutEffect(() => closeDialog, [area, name, path]);

  let content: ComponentChildren;
  if (!computers || area === "")
    content = error && (
      <Page title="Computers">
        <Problem fault={error} />
      </Page>
    );
  else if (area === "computers")
    content = name === "side-by-side" ? <Wall computers={computers} /> : <ComputersPage computers={computers} />;
  else if (!named || !page) content = <Missing what={area === "c" && !named ? `computer named ${name}` : "such page"} />;
  else if (page.needsRunning && named.state !== "running") content = <NotRunning title={page.title} computer={named} />;
  else content = <page.view key={named.computerId} computer={named} />;

  return (
    <div class="app">
      <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>
      <Sidebar computers={computers} current={current} page={page} />
      <main tabIndex={-1}>
        <div class="notices">
          {daemonLost.value && (
            <Notice tone="warn" icon="plug" title="The daemon does not answer">
              <Prose text="Your computers keep running. This page reconnects by itself; `computer-mcp open` starts the daemon again." />
            </Notice>
          )}
          {current && <DemonstrationBar computer={current} />}
          {current && <HaltedNotice computer={current} />}
          {questions.map((question) => {
            const computer = computers?.find((c) => c.computerId === question.computerId);
            return computer && <QuestionNotice key={question.id} question={question} computer={computer} />;
          })}
        </div>
        {content}
      </main>
      <Dialogs />
      <Toasts>
        <Uploads />
      </Toasts>
    </div>
  );
}

function Missing({ what }: { what: string }) {
  return (
    <Empty icon="search" title={`There is no ${what}`} text="It may have been deleted, or the address may be mistyped.">
      <LinkButton href="/computers">See all computers</LinkButton>
    </Empty>
  );
}
