import { language } from './catalogue';

/** Services name their fields in English, whatever their staff read. Only names with one meaning belong here. */
const CHINESE: Record<string, string> = {
  address: '地址',
  amount: '金额',
  balance: '余额',
  carrier: '承运商',
  citation: '引用',
  code: '代码',
  conflicts: '冲突',
  'created at': '创建时间',
  currency: '币种',
  'customer id': '客户编号',
  date: '日期',
  'delivery date': '送达日期',
  description: '说明',
  document: '文档',
  email: '邮箱',
  error: '错误',
  experiences: '经验',
  id: '编号',
  input: '输入',
  item: '项目',
  items: '明细',
  keywords: '关键词',
  likeness: '相似度',
  message: '消息',
  name: '名称',
  note: '备注',
  'order id': '订单号',
  paid: '已付',
  paragraph: '段落序号',
  passages: '段落',
  phone: '电话',
  price: '价格',
  product: '商品',
  quantity: '数量',
  query: '查询',
  queue: '队列',
  reason: '原因',
  'refund id': '退款单号',
  refundable: '可退款',
  refunded: '已退款',
  result: '结果',
  roles: '角色',
  score: '得分',
  section: '章节',
  source: '来源',
  status: '状态',
  text: '内容',
  title: '标题',
  'top k': '返回条数',
  total: '合计',
  'tracking number': '运单号',
  type: '类型',
  'updated at': '更新时间',
  'user id': '用户编号',
  version: '版本',
  'write id': '写操作编号',
};

/** `order_id` and `orderId` both read "Order ID". */
export function labelOf(key: string): string {
  const spaced = key
    .replace(/([a-z])([A-Z])/g, (_, end: string, start: string) => `${end} ${start.toLowerCase()}`)
    .replaceAll('_', ' ');
  const known = language.get() === 'zh' && Object.hasOwn(CHINESE, spaced) ? CHINESE[spaced] : undefined;
  return known ?? spaced.replace(/\b(id|url|sku)\b|^./g, (found) => found.toUpperCase());
}
