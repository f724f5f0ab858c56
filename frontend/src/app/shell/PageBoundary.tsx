// A page that fails to load or to render leaves the navigation working and says what to do.

import { Component, type ReactNode } from "react";
import { MessagePage } from "./MessagePage";

export class PageBoundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <MessagePage title="This page did not load">
        <p>The server may be away, or may have been upgraded. Your saved drafts are still in this browser.</p>
        <div className="actions">
          <button type="button" className="button primary" onClick={() => location.reload()}>
            Reload
          </button>
        </div>
      </MessagePage>
    );
  }
}
