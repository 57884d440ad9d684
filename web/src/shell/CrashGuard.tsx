import { Component, type ReactNode } from "react";
import { Empty } from "../ui/Notice";

interface Props {
  address: string;
  children: ReactNode;
}

/** Catches a page that cannot be drawn, as when an upgrade has replaced a script that loads late. */
export class CrashGuard extends Component<Props, { crashed: boolean }> {
  override state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  override componentDidUpdate(previous: Props) {
    if (this.state.crashed && previous.address !== this.props.address) this.setState({ crashed: false });
  }

  override render() {
    if (!this.state.crashed) return this.props.children;
    return (
      <Empty title="This page could not be shown" actions={<button onClick={() => location.reload()}>Reload</button>}>
        The server may have been upgraded since this tab was opened.
      </Empty>
    );
  }
}
