import { signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { post, routeOf } from "../api/client";
import { navigate, pageOf } from "../app/router";
import { useConnections } from "../connect/connections";
import { Button } from "../ui/button";
import { Facts } from "../ui/facts";
import { Field } from "../ui/field";
import { duration } from "../ui/format";
import { Notice } from "../ui/notice";
import { Section } from "../ui/section";
import { Displaces, mustTake, type Run, Stop } from "./stop";
import { type SkillProps, shortRevision, skillRoute } from "./workflow";

interface Trial {
  revision: string;
  inputs: Record<string, string>;
  run?: Run;
}

/** It outlives the page, since the owner goes to Screen to do a step that stopped. It is never stored. */
const latest = signal<Trial>();

export function TryView(props: SkillProps) {
  const { computer, workflow } = props;
  const { revision } = workflow;
  const form = useRef<HTMLFormElement>(null);
  const connection = useRef<HTMLSelectElement>(null);
  const workers = useConnections(computer).data?.filter((c) => c.access === "work" && !c.revokedAt);
  const trial = latest.value?.revision === revision ? latest.value : { revision, inputs: {} };
  const { inputs, run } = trial;

  async function replay(fromStep?: number) {
    if (!form.current?.reportValidity()) return;
    if (!fromStep) latest.value = { revision, inputs };
    latest.value = {
      revision,
      inputs,
      run: await post<Run>(skillRoute(props, "/runs"), { revision, inputs, fromStep, take: mustTake(computer) }),
    };
  }
  async function assign() {
    if (!form.current?.reportValidity()) return;
    const asked = { connection: connection.current?.value, workflow: { id: workflow.id, revision, inputs } };
    navigate(pageOf(computer, "tasks", { task: (await post<{ id: string }>(routeOf(computer, "/tasks"), asked)).id }));
  }
  return (
    <>
      <form ref={form} class="stack" autocomplete="off" onSubmit={(event) => event.preventDefault()}>
        <Section title="Try with new inputs">
          {workflow.parameters.length === 0 && <p class="muted">This skill takes no inputs.</p>}
          <div class="fields">
            {workflow.parameters.map(({ name, description }) => (
              <Field key={name} label={name} help={description}>
                <input
                  required={!workflow.optional?.includes(name)}
                  value={inputs[name] ?? ""}
                  onInput={(event) => {
                    latest.value = { ...trial, inputs: { ...inputs, [name]: event.currentTarget.value } };
                  }}
                />
              </Field>
            ))}
          </div>
        </Section>
        <div class="row wrap">
          <Button type="submit" kind="primary" icon="play" onClick={() => replay()}>
            Run now
          </Button>
          <Displaces computer={computer} />
        </div>
      </form>
      {run?.outcome === "completed" && <Completed run={run} />}
      {run?.outcome === "stopped" && <Stopped {...props} run={run} resume={replay} />}
      <Section title="Or hand it to an agent">
        <p class="muted">It becomes a task pinned to revision {shortRevision(revision)}, and these inputs are stored with it.</p>
        {workers?.length === 0 && <a href={pageOf(computer, "connect")}>Connect an agent with work access first</a>}
        {!!workers?.length && (
          <div class="row wrap">
            <select ref={connection} aria-label="Connection">
              {workers.map((worker) => (
                <option key={worker.connectionId} value={worker.connectionId}>
                  {worker.label}
                </option>
              ))}
            </select>
            <Button onClick={assign}>Do the reviewed task</Button>
          </div>
        )}
      </Section>
    </>
  );
}

function Completed({ run }: { run: Run }) {
  return (
    <Notice tone="good" icon="check" title={`Completed in ${duration(run.ms)}`}>
      <Facts values={run.outputs} />
    </Notice>
  );
}

function Stopped({ computer, workflow, run, resume }: SkillProps & { run: Run; resume(fromStep: number): Promise<void> }) {
  const step = run.step ?? 0;
  const atEnd = step > workflow.steps.length;
  let title = step ? `Stopped at step ${step}` : "Stopped before the first step";
  if (atEnd) title = "Every step ran, but the result was not seen";
  return (
    <Stop computer={computer} title={title} run={run}>
      {run.committed && <strong>It may already have changed something. Running it from the start could do that twice.</strong>}
      {step > 0 && (
        <div class="row wrap">
          {!atEnd && <Button onClick={() => resume(step + 1)}>I did this step; go on</Button>}
          <Button onClick={() => resume(step)}>{atEnd ? "Check again" : "Try this step again"}</Button>
        </div>
      )}
    </Stop>
  );
}
