// A video with nothing drawn on it, for the study.

import { PageElement } from "./element.js";
import { Stream } from "./stream.js";

customElements.define("smilereel-video", class extends PageElement {
  build() {
    this.innerHTML = `<video controls playsinline></video><p class="status note"></p>`;
    const onError = (error) => this.say(error.message, true);
    new Stream(this.querySelector("video"), this.props, this.leaving.signal, onError);
  }
});
