import "./questions.css";
import { useState } from "preact/hooks";
import { post, routeOf } from "../api/client";
import type { Computer } from "../api/types";
import { address, pageOf } from "../app/router";
import { Button, LinkButton } from "../ui/button";
import { Notice } from "../ui/notice";
import { toastFault } from "../ui/toast";

export interface Question {
  id: string;
  computerId: string;
  asker: string;
  need: keyof typeof needs;
  message: string;
}

const needs = { answer: "has a question", takeover: "asks you to take over", consent: "asks to be allowed to act" };

/** What an agent asked with ask_owner, and the ways to settle it. */
export function QuestionNotice({ question, computer }: { question: Question; computer: Computer }) {
  const [answer, setAnswer] = useState("");
  const reply = (body: object) => post(routeOf(computer, `/questions/${question.id}/reply`), body);
  const onScreen = address.value.pathname === pageOf(computer);
  return (
    <Notice tone="accent" icon="question" title={`${question.asker} ${needs[question.need]} on ${computer.name}`}>
      <div class="question">
        <p class="written">{question.message}</p>
        <form
          class="row wrap"
          onSubmit={(event) => {
            event.preventDefault();
            reply({ answer }).catch(toastFault);
          }}
        >
          {question.need === "answer" && (
            <input
              aria-label="Your answer"
              placeholder="Your answer to the agent"
              required
              value={answer}
              onInput={(event) => setAnswer(event.currentTarget.value)}
            />
          )}
          {question.need === "takeover" && onScreen && <small>Take control, do it, then Release: the agent is told.</small>}
          {question.need === "takeover" && !onScreen && (
            <LinkButton kind="primary" icon="screen" href={pageOf(computer)}>
              Go to Screen
            </LinkButton>
          )}
          {question.need !== "takeover" && (
            <Button type="submit" kind="primary">
              {question.need === "answer" ? "Send answer" : "Allow for 10 minutes"}
            </Button>
          )}
          <Button onClick={() => reply({ decline: true })}>Decline</Button>
        </form>
      </div>
    </Notice>
  );
}
