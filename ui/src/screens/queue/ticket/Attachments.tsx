import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';

import { type Attachment, dataUrlOf, request } from '@/api';
import { Dialog, DownloadButton } from '@/design';
import { useSharedWords } from '@/i18n';

export function Attachments({ ticketId, attachments }: { ticketId: string; attachments: Attachment[] }) {
  if (attachments.length === 0) return null;
  return (
    <div className="flex flex-wrap items-end gap-2">
      {attachments.map((attachment) => (
        <Attached
          key={`${ticketId} ${attachment.id}`}
          path={`/v1/tickets/${ticketId}/attachments/${attachment.id}`}
          attachment={attachment}
        />
      ))}
    </div>
  );
}

/** A picture is fetched with the credential, which an `img` cannot send. One that will not show is offered as a file. */
function Attached({ path, attachment: { name, inline } }: { path: string; attachment: Attachment }) {
  const words = useSharedWords();
  const [enlarged, setEnlarged] = useState(false);
  const [broken, setBroken] = useState(false);
  const picture = useQuery({
    queryKey: [path],
    queryFn: async () => dataUrlOf(await (await request(path)).blob()),
    enabled: inline,
    staleTime: Infinity,
    gcTime: 10_000,
  });
  if (!inline || broken || picture.isError)
    return (
      <DownloadButton size="sm" path={path} fileName={name}>
        {name}
      </DownloadButton>
    );
  if (!picture.data) return <div className="size-32 rounded-md bg-raised" />;
  return (
    <>
      <button type="button" onClick={() => setEnlarged(true)} className="overflow-hidden rounded-md border">
        <img src={picture.data} alt={name} onError={() => setBroken(true)} className="h-32 max-w-64 object-cover" />
      </button>
      {enlarged && (
        <Dialog
          wide
          title={name}
          onClose={() => setEnlarged(false)}
          footer={
            <DownloadButton path={path} fileName={name}>
              {words.save}
            </DownloadButton>
          }
        >
          <img src={picture.data} alt={name} className="mx-auto" />
        </Dialog>
      )}
    </>
  );
}
