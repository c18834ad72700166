import { Icon } from "../ui/icon";
import { Line, Words, type Workflow } from "./workflow";

/** All that a run does, in order and in plain words. */
export function Outline({ workflow }: { workflow: Workflow }) {
  return (
    <ol class="lines card" aria-label="Steps">
      {workflow.startUrl && (
        <Line mark={<Icon name="globe" />}>
          <Words text={`Begin at ${workflow.startUrl}`} />
        </Line>
      )}
      {workflow.words.map((words, i) => (
        <Line key={i} mark={i + 1}>
          <Words text={words} />
        </Line>
      ))}
      {workflow.words.length === 0 && (
        <Line>
          <span class="muted">No steps have been recorded.</span>
        </Line>
      )}
      {[...workflow.checkWords, ...workflow.outputWords].map((words, i) => (
        <Line key={words} mark={<Icon name={i < workflow.checkWords.length ? "check" : "leave"} />}>
          <Words text={words} />
        </Line>
      ))}
    </ol>
  );
}
