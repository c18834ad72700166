import "./prove.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { lines, openSocket, request, routeOf, withBody } from "../api/client";
import { asFault, Fault, type FaultBody, unreachable } from "../api/fault";
import { useImage } from "../api/image";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Facts } from "../ui/facts";
import { Field } from "../ui/field";
import { duration, sentence } from "../ui/format";
import { Notice, Problem, Prose } from "../ui/notice";
import { Section } from "../ui/section";
import { readBase64 } from "./rows";
import { Displaces, mustTake, pictureURL, type Run } from "./stop";
import { type SkillProps, skillRoute, Words } from "./workflow";

interface Proof extends Run {
  number: number;
  total: number;
  hint?: string;
  checks: { words: string; state: keyof typeof judgements; details?: string }[];
}

interface Pause {
  step: number;
  steps: number;
  words: string;
  answer(stop: boolean): void;
}

const judgements = { passed: ["good", "Passed"], failed: ["bad", "Failed"], not_reached: ["neutral", "Not reached"] } as const;

/** Runs the revision under review, so that the owner confirms what has been seen to work. Leaving ends the run. */
export function Prove(props: SkillProps) {
  const { computer, workflow } = props;
  const { revision } = workflow;
  const form = useRef<HTMLFormElement>(null);
  const leave = useRef(() => {});
  const [proofs, setProofs] = useState<Proof[]>([]);
  const [pause, setPause] = useState<Pause>();
  const [fault, setFault] = useState<Fault>();
  const [busy, setBusy] = useState(false);
  useEffect(() => () => leave.current(), []);

  async function attempt(run: (data: FormData, inputs: Record<string, string>) => Promise<void>) {
    const data = new FormData(form.current ?? undefined);
    setProofs([]);
    setFault(undefined);
    setBusy(true);
    const inputs = Object.fromEntries(workflow.parameters.map(({ name }) => [name, String(data.get(`input:${name}`) ?? "")]));
    await run(data, inputs).catch((error) => setFault(asFault(error)));
    setBusy(false);
    setPause(undefined);
  }

  async function onForks(data: FormData, inputs: Record<string, string>) {
    const leaving = new AbortController();
    leave.current = () => leaving.abort();
    const rows = data.get("rows");
    const samples = rows instanceof File && rows.name ? { file: await readBase64(rows) } : { inputs };
    const init = withBody("POST", { revision, setup: data.get("setup") ?? "", ...samples });
    for await (const { result } of lines<Proof>(await request(skillRoute(props, "/proofs"), { ...init, signal: leaving.signal }))) {
      if (!result) continue;
      setProofs((before) => [...before, result]);
      if (result.number === result.total) return;
    }
    throw unreachable();
  }

  const stepwise = (_: FormData, inputs: Record<string, string>) =>
    new Promise<void>((resolve, reject) => {
      const socket = openSocket(skillRoute(props, "/stepping"));
      leave.current = () => socket.close();
      const answer = (stop: boolean) => {
        setPause(undefined);
        socket.send(JSON.stringify({ stop }));
      };
      socket.onopen = () => socket.send(JSON.stringify({ revision, inputs, take: mustTake(computer) }));
      socket.onclose = () => reject(unreachable());
      socket.onmessage = (event) => {
        const { next, result, error }: { next?: Pause; result?: Proof; error?: FaultBody } = JSON.parse(event.data);
        if (next) setPause({ ...next, answer });
        if (error) reject(new Fault(error));
        if (!result) return;
        setProofs([result]);
        resolve();
      };
    });

  return (
    <Section title="Prove it">
      <form ref={form} class="stack prove" autocomplete="off" onSubmit={(event) => event.preventDefault()}>
        <p class="muted">
          {!computer.display && "A fork is an offline copy of this computer's files that is thrown away, so nothing here changes. "}
          Stepping through runs on the computer itself, with real effects, and asks before each step.
        </p>
        <div class="fields">
          {workflow.parameters.map(({ name }) => (
            <Field key={name} label={`Sample ${name}`}>
              <input name={`input:${name}`} />
            </Field>
          ))}
          {!computer.display && workflow.parameters.length > 0 && (
            <Field label="Or a CSV file of samples" help="Each row gets a fork of its own.">
              <input name="rows" type="file" accept=".csv,.tsv,.txt" />
            </Field>
          )}
          {!computer.display && (
            <Field label="Set-up command" help="Optional. A fork has no running programs.">
              <input name="setup" class="mono" />
            </Field>
          )}
        </div>
        <div class="row wrap">
          {!computer.display && (
            <Button icon="play" disabled={busy} onClick={() => attempt(onForks)}>
              Prove on a fork
            </Button>
          )}
          <Button disabled={busy} onClick={() => attempt(stepwise)}>
            Step through
          </Button>
          <Displaces computer={computer} />
        </div>
      </form>
      {pause && <Paused {...props} pause={pause} />}
      {proofs.map((proof) => (
        <Result key={proof.number} proof={proof} />
      ))}
      {fault && <Problem fault={fault} />}
    </Section>
  );
}

function Paused({ computer, pause }: SkillProps & { pause: Pause }) {
  const { url } = useImage(routeOf(computer, "/thumbnail", { width: 960 }), 500);
  return (
    <Notice tone="accent" icon="play" title={pause.step ? `Next: step ${pause.step} of ${pause.steps}` : "Next: the start URL"}>
      <div class="stack tight prove">
        <p class="written">{pause.words}</p>
        <div class="row wrap">
          <Button kind="primary" onClick={() => pause.answer(false)}>
            Do this step
          </Button>
          <Button onClick={() => pause.answer(true)}>Stop here</Button>
        </div>
        {url && <img class="picture stop-screen" src={url} alt="The screen now" />}
      </div>
    </Notice>
  );
}

function Result({ proof }: { proof: Proof }) {
  const completed = proof.outcome === "completed";
  const title = `Run ${proof.number} of ${proof.total} ${completed ? `completed in ${duration(proof.ms)}` : "stopped"}`;
  return (
    <Notice tone={completed ? "good" : "warn"} icon={completed ? "check" : "alert"} title={title}>
      <div class="stack tight">
        {!completed && (
          <>
            <p>
              <Words text={proof.doing ?? ""} />
            </p>
            <p class="written">{sentence(proof.reason ?? "")}</p>
            <Prose text={proof.hint ?? ""} />
          </>
        )}
        {proof.checks.map(({ words, state }) => (
          <p key={words} class="written">
            <Badge tone={judgements[state][0]}>{judgements[state][1]}</Badge> {words}
          </p>
        ))}
        {proof.checks.length === 0 && <p class="muted">It has no checks, so only the screen shows whether it did its job.</p>}
        <Facts values={proof.outputs} />
        {proof.screen && <img class="picture stop-screen" src={pictureURL(proof.screen)} alt="The final screen" />}
      </div>
    </Notice>
  );
}
