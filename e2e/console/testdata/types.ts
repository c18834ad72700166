// Holds the console's types to the API's. The test writes the module "api" from /v1/openapi.json.
import type * as Api from "api";
import type { Activity, Computer, Connection } from "../../../host/console/src/api/types";
import type { Listing } from "../../../host/console/src/files/entry";
import type { Refusal } from "../../../host/console/src/network/refusals";
import type { Recording } from "../../../host/console/src/screen/recordings";
import type { Secret } from "../../../host/console/src/secrets/page";
import type { Snapshot } from "../../../host/console/src/snapshots/page";
import type { Question } from "../../../host/console/src/tasks/questions";
import type { Review } from "../../../host/console/src/tasks/review";
import type { Task } from "../../../host/console/src/tasks/task";
import type { Row } from "../../../host/console/src/teach/rows";
import type { Workflow } from "../../../host/console/src/teach/workflow";

/** What Ours expects and the API does not give, as sentences. It may leave fields out, and list the words of a plain string. */
type Misfits<Given, Ours, Path extends string> = unknown extends Given
  ? never
  : [Given] extends [Ours]
    ? Within<Given, Ours, Path>
    : [Ours, string] extends [string, Given]
      ? never
      : [Given, Ours] extends [object, object]
        ? Within<Given, Ours, Path>
        : `${Path} has another type`;

type Within<Given, Ours, Path extends string> = [Given, Ours] extends [(infer G)[], (infer O)[]]
  ? Misfits<G, O, Path>
  : [Ours] extends [object]
    ? string extends keyof Ours
      ? never
      : { [K in keyof Ours & string]: Field<Given, Ours, K, `${Path}.${K}`> }[keyof Ours & string]
    : never;

type Field<Given, Ours, K extends keyof Ours, Path extends string> = K extends keyof Given
  ? unknown extends Given[K]
    ? never
    : [undefined, Ours[K] & undefined] extends [Given[K], never]
      ? `${Path} may be absent`
      : Misfits<NonNullable<Given[K]>, NonNullable<Ours[K]>, Path>
  : `${Path} is not in the API`;

type None<T extends never> = T;

export type Checked = [
  None<Misfits<Api.Computer, Computer, "Computer">>,
  None<Misfits<Api.Connection, Connection, "Connection">>,
  None<Misfits<Api.Activity, Activity, "Activity">>,
  None<Misfits<Api.Task, Task, "Task">>,
  None<Misfits<Api.Question, Question, "Question">>,
  None<Misfits<Api.Listing, Listing, "Listing">>,
  None<Misfits<Api.Refusal, Refusal, "Refusal">>,
  None<Misfits<Api.Workflow, Workflow, "Workflow">>,
  None<Misfits<Api.BatchRow, Row, "Row">>,
  None<Misfits<Api.Recording, Recording, "Recording">>,
  None<Misfits<Api.Secret, Secret, "Secret">>,
  None<Misfits<Api.ActionReview, Review, "Review">>,
  None<Misfits<Api.Snapshot, Snapshot, "Snapshot">>,
  // @ts-expect-error A field that the API lacks is found, however deep.
  None<Misfits<Api.Listing, { entries: { colour?: string }[] }, "">>,
  // @ts-expect-error So is one of another type,
  None<Misfits<Api.Task, { attempts: string }, "">>,
  // @ts-expect-error one that may be absent,
  None<Misfits<Api.Task, { summary: string }, "">>,
  // @ts-expect-error and a word that the console does not know.
  None<Misfits<Api.Task, { state: "queued" }, "">>,
];
