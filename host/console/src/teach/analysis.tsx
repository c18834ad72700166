import { useEffect, useState } from "preact/hooks";
import { remove, request, send } from "../api/client";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { confirmDanger, Dialog, FormDialog, openDialog } from "../ui/dialog";
import { Notice } from "../ui/notice";
import { Section } from "../ui/section";
import { toastFault } from "../ui/toast";
import { type SkillProps, skillRoute } from "./workflow";

/** Who may read the demonstration, and its video. */
export function Analysis(props: SkillProps) {
  const { analysisAllowed, analysisRequest, video } = props.workflow;
  const [analysisPath, videoPath] = [skillRoute(props, "/analysis"), skillRoute(props, "/video")];
  const allow = () => send("PUT", analysisPath);
  const warn = () =>
    openDialog(
      <FormDialog title="Share this demonstration?" submit="Allow" onSubmit={allow}>
        <Notice tone="warn" icon="alert" title="The video shows what you typed">
          <p class="muted">Agents with work access will see frames of it. To share only the steps, delete the video first.</p>
        </Notice>
      </FormDialog>,
    );
  const play = () =>
    openDialog(
      <Dialog title="Video of the demonstration" wide>
        <Video path={videoPath} />
      </Dialog>,
    );
  const deleteVideo = () => confirmDanger("Delete the video?", "The steps are kept.", "Delete", () => remove(videoPath));
  return (
    <Section title="Agent analysis">
      <ul class="lines card">
        <li class="wrap">
          <p class="muted line-text">
            {analysisAllowed
              ? `Agents can read the steps${video ? " and frames of the video" : ""}, and propose a draft. Paste the request to one.`
              : "Optional. An agent can describe the task and name its parameters. None reads the demonstration until you allow it."}
          </p>
          <div class="row wrap">
            {analysisAllowed && <CopyButton text={analysisRequest} label="Copy analysis request" />}
            {analysisAllowed ? (
              <Button onClick={() => remove(analysisPath)}>Revoke analysis</Button>
            ) : (
              <Button onClick={video ? warn : allow}>Allow agent analysis</Button>
            )}
          </div>
        </li>
        {video && (
          <li class="wrap">
            <p class="muted line-text">There is a video. It shows what you typed.</p>
            <div class="row">
              <Button icon="play" onClick={play}>
                Play video
              </Button>
              <Button onClick={deleteVideo}>Delete video</Button>
            </div>
          </li>
        )}
      </ul>
    </Section>
  );
}

function Video({ path }: { path: string }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = request(path).then(async (response) => URL.createObjectURL(await response.blob()));
    made.then(setUrl, toastFault);
    return () => void made.then(URL.revokeObjectURL, () => {});
  }, [path]);
  return <video class="picture" src={url} controls autoPlay muted />;
}
