import { useState } from "react";
import { createRoot } from "react-dom/client";

const TEXTS = ["First", "Last", "Email", "Phone", "Street", "City", "Postcode"];

/** Ten controlled fields. It posts its state, never the DOM's values. */
function Form() {
  const [state, setState] = useState<Record<string, string | boolean>>({});
  const [isSent, setSent] = useState(false);
  const bind = (name: string) => ({
    value: String(state[name] ?? ""),
    onChange: ({ target }: { target: { value: string } }) =>
      setState({ ...state, [name]: name === "Postcode" ? target.value.toUpperCase() : target.value }),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void fetch("/sink/react", { method: "POST", body: JSON.stringify(state) }).then(() => setSent(true));
      }}
    >
      {TEXTS.map((name) => (
        <label key={name}>
          {name} <input {...bind(name)} />
        </label>
      ))}
      <label>
        Born <input type="date" {...bind("Born")} />
      </label>
      <label>
        Country
        <select {...bind("Country")}>
          <option value="">Choose</option>
          <option value="no">Norway</option>
          <option value="pe">Peru</option>
        </select>
      </label>
      <label>
        <input
          type="checkbox"
          checked={state.Terms === true}
          onChange={({ target }) => setState({ ...state, Terms: target.checked })}
        />
        Terms
      </label>
      <button type="submit">送信</button>
      {isSent && <p>Thank you</p>}
    </form>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(<Form />);
