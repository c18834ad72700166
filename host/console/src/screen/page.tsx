import type { PageProps } from "../app/pages";
import { Page } from "../ui/page";

export function ScreenPage({ computer }: PageProps) {
  return <Page title="Screen" lead={`${computer.screen.width} × ${computer.screen.height}`} fill />;
}
