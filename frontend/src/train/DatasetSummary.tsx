import type { VNode } from "preact";
import type { Dataset } from "./api";
import { count, counted } from "./words";

export function DatasetSummary({ dataset }: { dataset: Dataset }): VNode {
  const unlisted = dataset.skipped_count - dataset.skipped.length;
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>{dataset.name}</th>
            <th>To train on</th>
            <th>To test on</th>
          </tr>
        </thead>
        <tbody>
          {[dataset.a, dataset.b].map((domain, side) => (
            <tr key={side}>
              <th scope="row">{domain.name}</th>
              <td>{count(domain.train)}</td>
              <td>
                {domain.held_out && <small>held out</small>} {count(domain.test)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {dataset.skipped_count > 0 && (
        <details>
          <summary>{counted(dataset.skipped_count, "file")} left out</summary>
          <ul class="lines">
            {dataset.skipped.map(({ name, reason }, index) => (
              <li key={index}>
                <b>{name}</b>: {reason}
              </li>
            ))}
            {unlisted > 0 && <li>and {count(unlisted)} more</li>}
          </ul>
        </details>
      )}
    </>
  );
}
