// Export the highlights that are on screen. The length is read as the button is pressed.

import { PageElement, address, make, post } from "./element.js";

customElements.define("smilereel-exporter", class extends PageElement {
  build() {
    this.innerHTML = `
      <form class="row">
        <button name="reel.mp4">Reel</button>
        <label>of <input name="seconds" type="number" step="any" value="30" required
          aria-label="Length in seconds"> seconds</label>
        <select name="aspect" aria-label="Shape"><option value="">as filmed</option></select>
        <span class="gap"></span>
        <button name="stills.zip" formnovalidate>Stills</button>
        <button name="selects.xml" formnovalidate title="For Premiere or Resolve">XML</button>
        <button name="selects.otio" formnovalidate title="OpenTimelineIO">OTIO</button>
        <button name="selects.edl" formnovalidate title="An edit decision list">EDL</button>
      </form>
      <span class="status note" role="status"></span>`;
    const form = this.querySelector("form");
    [form.seconds.min, form.seconds.max] = this.props.seconds;
    form.aspect.append(...this.props.aspects.map((aspect) => make("option", {}, aspect)));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (!this.isBusy) this.download(event.submitter.name, form);
    };
  }

  async download(file, form) {
    const { moments, min_faces } = this.props;
    const reel = { seconds: form.seconds.valueAsNumber, aspect: form.aspect.value };
    const order = { file, moments, min_faces, ...(file === "reel.mp4" ? reel : {}) };
    this.isBusy = true;
    this.say(`Making ${file}…`);
    try {
      const made = await (await post(address("export"), order, this.who)).blob();
      const href = URL.createObjectURL(made);
      make("a", { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      this.say("");
    } catch (error) {
      this.say(error.message, true);
    }
    this.isBusy = false;
  }
});
