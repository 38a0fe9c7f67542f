import { Archive, Trash2 } from 'lucide-react';
import { useState } from 'react';

import { api, type Backup } from '@/api';
import {
  Badge,
  Banner,
  Button,
  Code,
  type Column,
  CopyButton,
  Dialog,
  Empty,
  ErrorBanner,
  IconButton,
  Loaded,
  Section,
  Table,
} from '@/design';
import { catalogue, useFormat } from '@/i18n';

import { useWords } from './words';

const useBackupWords = catalogue(
  {
    hint: 'A backup is one file with the tickets, people, knowledge, traces and config. Work goes on while it is made.',
    make: 'Back up now',
    made: 'Saved on the engine’s computer. Copy it to another disk, and keep it private: it is not encrypted.',
    none: 'No backups yet',
    when: 'Made',
    size: 'Size',
    beforeUpgrade: 'Before an upgrade',
    copyPath: 'Copy its path',
    remove: 'Delete',
    removeOne: (name: string) => `Delete ${name}`,
    removeHint: 'This cannot be undone.',
    restore: 'To restore one',
    restoreHint:
      'Run this, then open the new folder as a workspace. Environment variables, .env files and key files are not in a backup.',
  },
  {
    hint: '备份是一个文件，包含工单、人员、知识、追踪记录和配置。备份期间可以照常工作。',
    make: '立即备份',
    made: '已保存在引擎所在的电脑上。请复制到另一块磁盘并妥善保管：文件未加密。',
    none: '还没有备份',
    when: '备份时间',
    size: '大小',
    beforeUpgrade: '升级前',
    copyPath: '复制路径',
    remove: '删除',
    removeOne: (name) => `删除 ${name}`,
    removeHint: '删除后无法找回。',
    restore: '如何恢复',
    restoreHint: '运行下面的命令，再把新文件夹作为工作区打开。备份不包含环境变量、.env 文件和私钥文件。',
  },
);

export function Backups() {
  const [{ name, actions, tabs }, words, format] = [useWords(), useBackupWords(), useFormat()];
  const backups = api.useQuery('get', '/v1/backups');
  const make = api.useMutation('post', '/v1/backups', { onSuccess: () => backups.refetch() });
  const [doomed, setDoomed] = useState<Backup>();
  const columns: Column<Backup>[] = [
    {
      header: words.when,
      cell: (backup) => (
        <span className="flex items-center gap-2">
          {format.instant(backup.made_at)}
          {backup.before_upgrade && <Badge>{words.beforeUpgrade}</Badge>}
        </span>
      ),
    },
    { header: name, cell: (backup) => backup.name },
    { header: words.size, cell: (backup) => `${format.number(Math.max(backup.bytes / 1e6, 0.1), 1)} MB` },
    {
      header: actions,
      cell: (backup) => (
        <span className="flex gap-1">
          <CopyButton text={backup.path} label={words.copyPath} />
          <IconButton size="sm" icon={Trash2} label={words.removeOne(backup.name)} onClick={() => setDoomed(backup)} />
        </span>
      ),
    },
  ];
  const latest = backups.data?.items.find((backup) => !backup.before_upgrade);
  const close = () => {
    setDoomed(undefined);
    make.reset();
    void backups.refetch();
  };
  return (
    <>
      <Section
        title={tabs.backups}
        hint={words.hint}
        actions={
          <Button variant="primary" icon={Archive} busy={make.isPending} onClick={() => make.mutate({})}>
            {words.make}
          </Button>
        }
      >
        <ErrorBanner error={make.error} />
        {make.data && (
          <Banner tone="success">
            {words.made}
            <p className="mt-1 font-mono text-sm wrap-anywhere">{make.data.path}</p>
          </Banner>
        )}
        <Loaded query={backups}>
          {({ items }) => (
            <div className="overflow-hidden rounded-lg border bg-surface">
              <Table
                label={tabs.backups}
                columns={columns}
                rows={items}
                rowKey={(backup) => backup.name}
                empty={<Empty icon={Archive} title={words.none} />}
              />
            </div>
          )}
        </Loaded>
      </Section>
      {latest && (
        <Section title={words.restore} hint={words.restoreHint}>
          <Code>{`agent-reach restore "${latest.path}" restored`}</Code>
        </Section>
      )}
      {doomed && <DeleteDialog name={doomed.name} onClose={close} />}
    </>
  );
}

function DeleteDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const words = useBackupWords();
  const remove = api.useMutation('delete', '/v1/backups/{name}', { onSuccess: onClose });
  const run = () => remove.mutate({ params: { path: { name } } });
  return (
    <Dialog
      title={words.removeOne(name)}
      onClose={onClose}
      error={remove.error}
      submit={{ label: words.remove, run, busy: remove.isPending, danger: true }}
    >
      {words.removeHint}
    </Dialog>
  );
}
