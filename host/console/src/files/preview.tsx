import { useEffect, useState } from "preact/hooks";
import { request } from "../api/client";
import { asFault, type Fault } from "../api/fault";
import { useImage } from "../api/image";
import { Empty } from "../ui/empty";
import { bytes } from "../ui/format";
import { Problem } from "../ui/notice";
import { type Entry, isPicture } from "./entry";

/** How much of a text file is shown. */
const textBytes = 256 << 10;
/** The largest picture that is shown. */
const pictureBytes = 50 << 20;

interface Props {
  route: string;
  entry: Entry;
}

const None = ({ why }: { why: string }) => <Empty icon="file" title="No preview" text={why} />;

export function Preview({ route, entry }: Props) {
  if (entry.type === "symlink") return <None why="This link is broken, or leads out of the workspace." />;
  if (entry.type === "special") return <None why="This is a pipe, a socket or a device." />;
  if (entry.size === 0) return <None why="This file is empty." />;
  if (!isPicture(entry.name)) return <Text route={route} entry={entry} />;
  return entry.size > pictureBytes ? (
    <None why={`Download it to see all ${bytes(entry.size)}.`} />
  ) : (
    <Picture route={route} entry={entry} />
  );
}

function Picture({ route, entry }: Props) {
  const { url, error } = useImage(route);
  const [broken, setBroken] = useState(false);
  if (error) return <Problem fault={error} />;
  if (broken) return <None why="This is not a picture that the browser can read." />;
  return <div class="preview">{url && <img src={url} alt={entry.name} onError={() => setBroken(true)} />}</div>;
}

function Text({ route, entry }: Props) {
  const [read, setRead] = useState<{ text?: string; fault?: Fault }>({});
  useEffect(() => {
    readStart(route).then(
      (text) => setRead({ text }),
      (error) => setRead({ fault: asFault(error) }),
    );
  }, [route]);
  if (read.fault) return <Problem fault={read.fault} />;
  if (read.text?.includes("\0")) return <None why="This is not UTF-8 text. Download it to open it." />;
  return (
    <div class="stack tight">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard. */}
      <pre class="preview" tabIndex={0}>
        {read.text}
      </pre>
      {entry.size > textBytes && (
        <small>{`This is the first ${bytes(textBytes)} of ${bytes(entry.size)}. Download it to see the rest.`}</small>
      )}
    </div>
  );
}

async function readStart(route: string): Promise<string> {
  const reader = (await request(route)).body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let left = textBytes; left > 0; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) return text + decoder.decode();
    text += decoder.decode(chunk.subarray(0, left), { stream: true });
    left -= chunk.length;
  }
  await reader?.cancel();
  return text;
}
