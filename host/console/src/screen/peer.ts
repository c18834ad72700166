/** How long the connection may take, and then its first frame, before the view goes back to lossless. */
const connectMs = 8000;
const firstFrameMs = 20_000;

interface Events {
  offer(sdp: string): void;
  playing(): void;
  failed(why: string): void;
}

/** Receives one WebRTC track into a video element. It names no STUN server, and needs none. */
export class Peer {
  private connection?: RTCPeerConnection;
  private stopped = false;
  private overdue = setTimeout(() => this.fail("WebRTC did not connect"), connectMs);

  constructor(
    private readonly video: HTMLVideoElement,
    private readonly events: Events,
  ) {
    this.connect().catch(() => this.fail("this browser does not allow WebRTC"));
  }

  private async connect() {
    const connection = new RTCPeerConnection();
    this.connection = connection;
    connection.onconnectionstatechange = () => {
      if (connection.connectionState === "failed") this.fail("the WebRTC connection failed");
      if (connection.connectionState !== "connected" || this.video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA) return;
      clearTimeout(this.overdue);
      this.overdue = setTimeout(() => this.fail("no video arrived over WebRTC"), firstFrameMs);
    };
    this.video.onloadeddata = () => {
      clearTimeout(this.overdue);
      this.events.playing();
    };
    this.video.srcObject = new MediaStream([connection.addTransceiver("video", { direction: "recvonly" }).receiver.track]);
    await connection.setLocalDescription();
    // The daemon only answers, so the offer need not wait for this browser's addresses.
    if (!this.stopped) this.events.offer(connection.localDescription?.sdp ?? "");
  }

  answer(sdp: string) {
    this.connection?.setRemoteDescription({ type: "answer", sdp }).catch(() => this.fail("this browser does not play VP8 over WebRTC"));
  }

  private fail(why: string) {
    if (!this.stopped) this.events.failed(why);
  }

  stop() {
    this.stopped = true;
    clearTimeout(this.overdue);
    this.video.onloadeddata = this.video.srcObject = null;
    this.connection?.close();
  }
}
