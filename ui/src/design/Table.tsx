import clsx from 'clsx';
import type { ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  align?: 'right';
  className?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  onRowClick?: (row: Row) => void;
  isSelected?: (row: Row) => boolean;
  empty?: ReactNode;
}

export function Table<Row>({ label, columns, rows, rowKey, onRowClick, isSelected, empty }: TableProps<Row>) {
  if (rows.length === 0 && empty) return empty;
  const classesOf = ({ align, className }: Column<Row>) =>
    clsx('px-3 py-2', align ? 'text-right tabular-nums' : 'text-left', className);
  return (
    <table aria-label={label} className="w-full">
      <thead>
        <tr className="border-b text-sm whitespace-nowrap text-muted *:font-sans *:font-medium">
          {columns.map((column, index) => (
            <th key={index} scope="col" className={classesOf(column)}>
              {column.header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr
            key={rowKey(row)}
            tabIndex={onRowClick && 0}
            aria-current={isSelected?.(row)}
            onClick={() => onRowClick?.(row)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.target !== event.currentTarget) return;
              event.preventDefault();
              onRowClick?.(row);
            }}
            className={clsx(
              'border-b last:border-0 aria-[current=true]:bg-accent-soft',
              onRowClick && 'cursor-pointer hover:bg-canvas',
            )}
          >
            {columns.map((column, index) => (
              <td key={index} className={classesOf(column)}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
